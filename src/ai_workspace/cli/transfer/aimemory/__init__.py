"""The AIMemory folder, which agents write freehand."""
