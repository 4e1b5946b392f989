"""The work sits below frames with odd names.

File names hold undecodable bytes, separators and markup, and function names every string width.
"""

from _truth import hot_spot

NAMES = [
    ("caf\u00e9", "/nowhere/cr\u00e8me br\u00fbl\u00e9e.py"),
    ("\u8a08\u7b97", "/nowhere/\u0434\u0430\u043d\u043d\u044b\u0435.py"),
    ("\U00020000", "/nowhere/raw\udcff\udcfe.py"),
    ("marks", '/nowhere/a;b 12\n"c"\\<i>&.py'),
    ("long_" * 600, "/nowhere/" + "deep/" * 1200 + "x.py"),
    ("nameless", ""),
]

call = hot_spot
for function, filename in NAMES:
    space = {"inner": call}
    exec(compile(f"def {function}():\n    inner()\n", filename, "exec"), space)
    call = space[function]
    print(ascii(call.__name__[:12]), ascii(call.__code__.co_filename[:30]))
call()
