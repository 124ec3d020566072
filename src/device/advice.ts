// What to install so that Dawn finds an adapter.

const LINUX = `For a GPU, install the Vulkan loader (libvulkan1 or vulkan-loader) and the vendor's Vulkan driver:
  NVIDIA's own driver, or mesa-vulkan-drivers for AMD and Intel.
  In a container on NVIDIA, NVIDIA_DRIVER_CAPABILITIES must include "graphics".
For a software adapter, install a recent lavapipe (Debian 12's is too old), and point VK_ICD_FILENAMES at it:
  micromamba create -p ./lavapipe -c conda-forge mesa-lavapipe
  export VK_ICD_FILENAMES=$PWD/lavapipe/share/vulkan/icd.d/lvp_icd.x86_64.json`;

const ADVICE: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Dawn uses Metal, which comes with macOS. A virtual machine has it only if its host shares the GPU.',
  win32: "Dawn uses Direct3D 12. Install the GPU vendor's current driver.",
};

export function adapterAdvice(platform: NodeJS.Platform = process.platform): string {
  return ADVICE[platform] ?? LINUX;
}
