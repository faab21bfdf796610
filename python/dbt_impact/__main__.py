import sys

from dbt_impact.cli import main

sys.exit(main())
