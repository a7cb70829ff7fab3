# docker build -t scenetext . && docker run --rm -p 8501:8501 -v scenetext:/workspaces scenetext
FROM python:3.14-slim

RUN --mount=type=bind,target=/source pip install --no-cache-dir /source \
    && useradd --create-home scenetext \
    && install -d -m 700 -o scenetext /workspaces
ENV SCENETEXT_WORKSPACES=/workspaces
VOLUME /workspaces
USER scenetext
WORKDIR /home/scenetext

# Compiles the numerical code now, so that no visitor waits for it.
RUN SCENETEXT_CACHE=off python -m scenetext_ui.warm_up

EXPOSE 8501
HEALTHCHECK CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8501/_stcore/health')"]
ENTRYPOINT ["scenetext", "serve", "--host", "0.0.0.0", "--port", "8501", "--no-browser"]
