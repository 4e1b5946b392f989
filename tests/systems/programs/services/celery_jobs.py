"""Tasks, on a broker that is a folder. As a script, this sends two and waits for their results."""

from pathlib import Path

from celery import Celery
from pieces import work

for folder in ("queue", "results"):
    Path(folder).mkdir(exist_ok=True)
app = Celery(broker="filesystem://", backend=f"file://{Path('results').resolve()}")
app.conf.broker_transport_options = {
    "data_folder_in": "queue",
    "data_folder_out": "queue",
    "polling_interval": 0.05,
}


@app.task(name="shop.resize")
def resize():
    work("handler", "resize")


@app.task(name="shop.mail", bind=True)
def mail(self):
    work("handler", "mail")


if __name__ == "__main__":
    for result in [resize.delay(), mail.delay()]:
        result.get(interval=0.05)
