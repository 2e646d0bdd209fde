"""Usage: validate.py SCHEMA FILE... Prints how many of the files are valid, and why the others are not."""
import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator

schema = json.loads(Path(sys.argv[1]).read_bytes())
Draft202012Validator.check_schema(schema)
valid = 0
for path in sys.argv[2:]:
    errors = list(Draft202012Validator(schema).iter_errors(json.loads(Path(path).read_bytes())))
    for error in errors[:3]:
        print(path, list(error.absolute_path), error.message[:200], file=sys.stderr)
    valid += not errors
print(valid)
