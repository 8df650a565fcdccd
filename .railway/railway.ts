// Railway reads this file only when you run `railway config plan` or `apply`. See docs/deploying.md.
// It describes the whole project: `apply` offers to delete any service, volume or variable that is not named here.
import { defineRailway, preserve, project, service, volume } from "railway/iac";

// You enter these in Railway, and `apply` leaves their values alone. Add any other that you set.
const entered = [
  "MCP_AUTH_TOKEN",
  "BRAINLLM_OWNER_PASSWORD",
  "BRAINLLM_OWNER_TOTP_SECRET",
  "BRAINLLM_PUBLIC_URL",
  "BRAINLLM_TZ",
  "BRAINLLM_BACKUP_URL",
  "BRAINLLM_BACKUP_KEY",
  "AWS_ACCESS_KEY_ID",
  "AWS_SECRET_ACCESS_KEY",
  "AWS_ENDPOINT_URL",
  "AWS_REGION",
];

export default defineRailway(() => {
  const data = volume("brainllm-data");
  const server = service("brainllm", {
    build: { builder: "DOCKERFILE", dockerfilePath: "Dockerfile" },
    healthcheck: "/ready",
    healthcheckTimeout: 300,
    deploy: {
      restartPolicyType: "ON_FAILURE",
      // The server finishes its calls and exits within 20 s of SIGTERM.
      drainingSeconds: 25,
      // Claude waits only 10 s during sign-in.
      sleepApplication: false,
    },
    volumeMounts: { "/data": data },
    env: {
      BRAINLLM_TRUST_PROXY: "true",
      ...Object.fromEntries(entered.map((name) => [name, preserve()])),
    },
  });
  return project("brainllm", { resources: [server, data] });
});
