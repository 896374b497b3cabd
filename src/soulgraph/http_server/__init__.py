"""The HTTP front: MCP, the web page, and the store's ops for other devices, all behind `guard`.

It runs in the process of `soulgraph serve` or `soulgraph ui`, as one more client of the daemon. So a port is open
only while that command runs, and the daemon can restart behind it without dropping a request.
"""
