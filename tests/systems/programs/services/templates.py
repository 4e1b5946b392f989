"""templates.py ENGINE: renders templates whose lines say by which name they work."""

import asyncio
import sys
from pathlib import Path

from pieces import work

FILES = {
    "base.html": "<html>\n\n{% block body %}{% endblock %}\n{{ work.base }}\n" + "<p>\n" * 40,
    "page.html": "{% extends 'base.html' %}\n{% block body %}\n{% for i in once %}\n\n"
    "{{ work.block }}\n{% endfor %}\n{% include 'part.html' %}\n{% endblock %}\n",
    "part.html": "<p>\r\n\r\n{{ work.part }}\r\n",
    "macro.html": "\n{% macro show() %}\n<p>\n{{ work.macro }}\n{% endmacro %}\n{{ show() }}\n",
}


class Work(dict):
    def __missing__(self, name):
        return work("template", name)


for name, text in FILES.items():
    Path(name).write_bytes(text.encode())
values = {"work": Work(), "once": [1]}
if sys.argv[1] == "django":
    from django.template import Context, Engine

    engine = Engine(dirs=[Path.cwd()])
    engine.get_template("page.html").render(Context(values, use_l10n=False, use_tz=False))
    engine.from_string("\n{{ work.string }}").render(Context(values, use_l10n=False, use_tz=False))
else:
    import jinja2

    loader = jinja2.FileSystemLoader(Path.cwd())
    jinja2.Environment(loader=loader).get_template("page.html").render(values)
    environment = jinja2.Environment(loader=loader, enable_async=True)
    asyncio.run(environment.get_template("macro.html").render_async(values))
    jinja2.Template("\n{{ work.string }}").render(values)
    loader = jinja2.DictLoader({"kept.html": "\n\n{{ work.kept }}"})
    jinja2.Environment(loader=loader).get_template("kept.html").render(values)
