#!/bin/sh
# dpkg says "remove", and rpm the number of versions that will be left.
case $1 in remove | 0) ;; *) exit 0 ;; esac

# Slurm drains every node whose prolog or epilog is missing.
for file in "${SLURM_CONF:-/etc/slurm/slurm.conf}" /run/slurm/conf/slurm.conf; do
  if grep -qsiE '^[^#]*(prolog|epilog)[a-z]*=/usr/bin/inquest([[:space:]]|$)' "$file"; then
    echo "$file still has inquest as a prolog or an epilog. Take it out, run scontrol reconfigure, and try again." >&2
    exit 1
  fi
done
if [ -d /run/systemd/system ]; then
  systemctl disable --now inquest-agent.service inquest-server.service || true
fi
