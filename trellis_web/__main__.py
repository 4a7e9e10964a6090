from trellis_web.cli import main

raise SystemExit(main())
