"""Run analysis.ipynb with this Python, and save its outputs."""

import tempfile

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

if __name__ == "__main__":
    notebook = nbformat.read("analysis.ipynb", as_version=4)
    # With no folders to search, `python3` is this interpreter and not some installed kernel.
    specs = KernelSpecManager(kernel_dirs=[])
    # Sockets in a private folder need no network. Their paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        kernel = AsyncKernelManager(kernel_spec_manager=specs, transport="ipc", ip=f"{sockets}/k")
        NotebookClient(notebook, kernel, record_timing=False).execute(cleanup_kc=True)
    nbformat.write(notebook, "analysis.ipynb")
