"""Git sync. The clone is only a cache: each commit is made anew from memory, on top of the remote's newest."""
