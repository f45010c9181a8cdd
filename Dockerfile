FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/nepse-mitra \
    && /opt/nepse-mitra/bin/pip install --no-cache-dir --constraint constraints.txt '.[postgres]'

FROM python:3.11-slim
RUN useradd --uid 10001 --home-dir /data --no-create-home mitra \
    && install -d -o mitra -g mitra -m 700 /data
COPY --from=build /opt/nepse-mitra /opt/nepse-mitra
ENV PATH=/opt/nepse-mitra/bin:$PATH
ENV MITRA_HOME=/data
ENV MITRA_HTTP_HOST=0.0.0.0
ENV MITRA_HTTP_PORT=8080
ENV MITRA_LOG_FORMAT=json
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=60s --timeout=10s \
    CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(f\"http://127.0.0.1:{os.environ['MITRA_HTTP_PORT']}/healthz\")"]
ENTRYPOINT ["nepse-mitra"]
CMD ["run"]
