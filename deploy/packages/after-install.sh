#!/bin/sh
# Enables nothing. What is running is restarted, so that an upgrade takes effect.
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || true
  systemctl try-restart inquest-agent.service inquest-server.service || true
fi
