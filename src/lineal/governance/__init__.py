"""Tags, erasure, exposure, audit reports, AI systems and trust."""
