"""An embedder and a gallery in, a result out. The page, terminal and report all show these."""
