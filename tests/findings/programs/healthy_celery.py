"""A Celery worker that keeps both cores busy."""

from clusters import celery_app, celery_worker
from common import crunch

app = celery_app()


@app.task(name="make_thumbnail")
def make_thumbnail(photo):
    return photo + crunch(300)


if __name__ == "__main__":
    results = [make_thumbnail.delay(photo) for photo in range(32)]
    with celery_worker(__file__, concurrency=2):
        print("RESULT", sum(result.get(interval=0.05) for result in results))
