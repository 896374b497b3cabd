# Built from the repository's root: see the compose files beside this one.
FROM python:3.12.11-slim-bookworm
# The embedded database needs libgomp.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY pyproject.toml README.md /source/
COPY src /source/src
RUN pip install --no-cache-dir /source && rm -rf /source \
    && useradd --uid 1000 --create-home soulgraph && install -d -o soulgraph -m 700 /data
USER soulgraph
ENV SOULGRAPH_HOME=/data/home XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["soulgraph"]
CMD ["serve", "--host", "0.0.0.0"]
