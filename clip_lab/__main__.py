from clip_lab.cli import main

raise SystemExit(main())
