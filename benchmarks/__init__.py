"""Speed, side by side with Recast, Detour and DetourCrowd. Run `python -m benchmarks`."""
