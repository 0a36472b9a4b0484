"""The lab's server with little practice, since a model with random weights learns nothing."""

import sys

from clip_lab.attacks import self_check, writing
from clip_lab.classroom import preparation
from clip_lab.cli import main

writing.PRACTICE_PICTURES, self_check.ATTACKS = 4, 2
preparation._HEAD_START_SECONDS = 0
main(["serve", *sys.argv[1:]])
