// The functions that the C++ calls.
addToLibrary({ saltus_report_progress: (share) => postMessage({ progress: share }) });
