import sys

from veinlock.cli import main

sys.exit(main())
