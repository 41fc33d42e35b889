"""How Canvas and Moodle name the files in a bulk download.

The patterns follow their source: Canvas's `lib/content_zipper.rb`, and Moodle's
`mod/assign/classes/downloader.php`.
"""

import re
from dataclasses import dataclass

# NAME[_LATE]_USER_ATTACHMENT_FILE. Anonymous grading has no name, and anon_XXXXX for the user.
# No id starts with 0, and an attachment's has three digits or more, so a date is not taken for one.
_CANVAS = re.compile(
    r"(?:(?P<name>[^\s.]*?)_)??(?P<late>LATE_|late_)?(?P<id>anon_\w{5}|(?<=_)[1-9]\d*)_"
    r"(?:[1-9]\d{2,}_(?P<file>.+)|(?:text|link)\.html)"
)
# NAME_PARTICIPANT_assignsubmission_PLUGIN is a folder, or with _FILE after it a file. Older
# versions end the folder with _. The default group of a group assignment has no number.
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")


@dataclass(frozen=True)
class Label:
    """What a platform put into a file's name."""

    platform: str
    name: str
    id: str
    file: str  # the name that the learner gave it; empty for a folder of their files
    late: bool = False


def label_of(name: str) -> Label | None:
    if match := _MOODLE.fullmatch(name):
        return Label("Moodle", match["name"], match["id"] or "", match["file"] or "")
    if match := _CANVAS.fullmatch(name):
        # Canvas stores a second upload of helpers.py as helpers-1.py, which no import can name.
        file = re.sub(r"-\d+(?=\.py$)", "", match["file"] or name.rpartition("_")[2])
        return Label("Canvas", match["name"] or match["id"], match["id"], file, bool(match["late"]))
    return None
