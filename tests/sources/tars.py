import io
import tarfile


def save_members(path, members):
    """Each is a name with its text or bytes, or with a list that holds the name it links to."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w") as archive:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, list):
                member.type, member.linkname, content = tarfile.LNKTYPE, content[0], b""
            content = content.encode() if isinstance(content, str) else content
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path
