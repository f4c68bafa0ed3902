from reconcile import *  # noqa: F403 - in a wheel, the script itself takes this module's place
