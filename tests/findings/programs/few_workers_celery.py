"""Two Celery processes share tasks that only wait. Cure: a process for each task."""

import time

from clusters import celery_app, celery_worker
from common import CURED

app = celery_app()


@app.task(name="send_mail")
def send_mail(recipient):  # planted: few_workers
    time.sleep(0.8)  # planted: few_workers
    return recipient


if __name__ == "__main__":
    results = [send_mail.delay(recipient) for recipient in range(10)]  # planted: few_workers
    with celery_worker(__file__, concurrency=10 if CURED else 2):  # planted: few_workers
        print("RESULT", sum(result.get(interval=0.05) for result in results))
