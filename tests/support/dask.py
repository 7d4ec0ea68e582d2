"""A Dask cluster on this machine, which listens on the loopback address alone."""

from distributed import LocalCluster


def local_cluster(folder, *, workers=2, processes=False):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=folder / "dask",
        memory_limit=0,
    )
