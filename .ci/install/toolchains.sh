# shellcheck shell=bash
# Go and the .NET SDK, whose serializers the inferred wire names are checked against.
from_conda toolchains go dotnet-sdk
on_path "$TOOLS/toolchains/bin/go" "$TOOLS/toolchains/lib/dotnet/dotnet"
