"""Sources (folder, Hub, stamps, emoji) -> items -> stored vectors."""
