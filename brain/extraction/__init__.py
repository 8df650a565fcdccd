"""Taking the text out of attached documents, in the background. Only a capped child process parses one."""
