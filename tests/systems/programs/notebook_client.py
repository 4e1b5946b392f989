"""Runs one cell in a Jupyter kernel, and shuts that down. Usage: notebook_client.py KERNEL CELL"""

import sys

from jupyter_client import KernelManager

manager = KernelManager(kernel_name=sys.argv[1], transport="ipc", ip="kernel")
manager.shutdown_wait_time = 500
manager.start_kernel()
client = manager.blocking_client()
client.start_channels()
client.wait_for_ready()
print(client.execute_interactive(sys.argv[2])["content"]["status"])
client.stop_channels()
manager.shutdown_kernel()
