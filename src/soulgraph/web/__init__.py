"""The HTTP server: the web page, MCP, and the store's ops for other devices, all behind `access_check`.

It runs in the process of `soulgraph serve` or `soulgraph ui`, as one more client of the daemon. So a port is open
only while that command runs, and the daemon can restart behind it without dropping a request.
"""
