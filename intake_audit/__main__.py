import sys

from intake_audit.cli import main

sys.exit(main())
