"""A script with no workers."""

import json

from common import crunch

records = json.loads(json.dumps([{"id": number} for number in range(100_000)]))
print("RESULT", len(records) + crunch(1500))
