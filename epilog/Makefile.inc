# epilog
