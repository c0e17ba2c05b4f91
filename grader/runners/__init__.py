"""The trusted side of running code: starting workers, confining them and holding them to limits."""
