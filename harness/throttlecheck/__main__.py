from throttlecheck.cli.main import main

raise SystemExit(main())
