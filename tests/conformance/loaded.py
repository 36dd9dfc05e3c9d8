"""What forking.py loads once, for all the cases."""

import learnflow.cli.run
import learnflow.recording.recorder  # noqa: F401
from learnflow.api.exports import load_libraries

load_libraries()
