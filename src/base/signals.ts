// The signals by which a terminal or a job scheduler asks detcheck to stop.

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
