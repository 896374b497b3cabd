"""The steps that `daemon.pipelines` lists, a module for each topic."""
