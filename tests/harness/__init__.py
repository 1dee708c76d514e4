"""Runs edenscope, JVMs and Spark for tests and benchmarks."""
