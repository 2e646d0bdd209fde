"""physd-farm, which runs sweeps and replays on many processes. Only its command line is public."""
