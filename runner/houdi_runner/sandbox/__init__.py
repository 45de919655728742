"""Running command lines and scripts, under limits, and confined by the kernel.

    runner ──► launcher ──fork──► supervisor ──fork──► worker ──fork, exec──► programs
               (one, idle)        (one a plan)         (confined from here on)
                                       └──fork, exec──► a probe's real program

Everything but `client` and `hiding` runs in the launcher's process tree. That tree starts with an empty environment and
imports only the standard library, so it holds no secret and forks in about a millisecond. Nothing in it may import
late: by then the files that it sees may be confined, or another machine's.
"""
