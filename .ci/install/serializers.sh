# shellcheck shell=bash
# The real serializers, against which the inferred wire names and the quick fixes are checked.
from_apt default-jdk-headless libjackson2-databind-java libgoogle-gson-java liblombok-java
[ -d "$TOOLS/pydantic/flask_smorest" ] || python3 -m pip install --quiet --upgrade --disable-pip-version-check --root-user-action=ignore --target "$TOOLS/pydantic" \
  'pydantic>=2.7,<3' fastapi httpx sqlmodel python-multipart djangorestframework django-filter django-ninja flask-restx flask-smorest
export PYDANTIC=$TOOLS/pydantic
