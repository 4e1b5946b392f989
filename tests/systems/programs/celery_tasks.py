"""A Celery application on the filesystem broker, in the working folder. Run, it sends two tasks."""

from _truth import burn
from celery import Celery

FOLDERS = dict.fromkeys(("data_folder_in", "data_folder_out", "control_folder"), ".")
app = Celery(broker="filesystem://", broker_transport_options=FOLDERS)
app.conf.update(worker_enable_remote_control=False, worker_redirect_stdouts=False)
app.conf.worker_proc_alive_timeout = 500  # On a busy machine, a worker is slow to start.


@app.task(name="work")
def work():
    burn(0.2)
    print("done", flush=True)


if __name__ == "__main__":
    work.delay()
    work.delay()
