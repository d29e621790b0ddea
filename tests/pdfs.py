"""PDFs for the tests: two that Beamer made, and small ones that are written here."""

from pathlib import Path

TALK, EDITED = (Path(__file__).parent / "lectures" / "slides" / name for name in ("talk.pdf", "edited.pdf"))
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /ID [<00> <00>]"


def pdf_bytes(pages, size=(400, 300), rotation=0, trailer=""):
    """Each page is its lines of text, or bytes that draw it. Each gets its number as a footer."""
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    width, height = size
    turn = {0: "1 0 0 1 0 0", 90: f"0 1 -1 0 {height} 0"}[rotation]
    box = f"{height} {width}" if rotation else f"{width} {height}"
    font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >>"
    for number, page in enumerate(pages, 1):
        lines = [] if isinstance(page, bytes) else page.splitlines()
        drawing = [page.decode()] if isinstance(page, bytes) else []
        for at, line in enumerate(lines):
            drawing.append(f"BT /F {12 if at else 20} Tf 20 {height - 40 - 24 * at} Td ({line}) Tj ET")
        stream = "\n".join([f"{turn} cm", *drawing, f"0 g BT /F 8 Tf 20 8 Td (Slide {number}) Tj ET"])
        fields = f"/MediaBox [0 0 {box}] /Rotate {rotation} /Resources << {font} >> /Contents {2 + 2 * number} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R {fields} >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(text)}\n%%EOF\n"
    return (text + table + end).encode()
