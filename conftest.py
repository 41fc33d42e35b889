"""Every test and every nbval kernel runs offline, whatever the environment or a .env says."""

import os

from authoring.kernel import OFFLINE

os.environ.update(OFFLINE)

collect_ignore = ["notebooks", "my-course"]
