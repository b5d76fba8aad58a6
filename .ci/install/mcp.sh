# shellcheck shell=bash
# The official Python client of the Model Context Protocol.
from_conda mcp python=3.12 mcp
export MCP_PYTHON=$TOOLS/mcp/bin/python
