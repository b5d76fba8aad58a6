# shellcheck shell=bash
# The real serializers, against which the inferred wire names are checked.
from_apt default-jdk-headless libjackson2-databind-java libgoogle-gson-java liblombok-java
[ -d "$TOOLS/pydantic" ] || python3 -m pip install --quiet --disable-pip-version-check --root-user-action=ignore --target "$TOOLS/pydantic" 'pydantic>=2.7,<3'
export PYDANTIC=$TOOLS/pydantic
