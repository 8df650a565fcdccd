"""Proving to be the owner: the password, a one-time code if one is set up, and back-off."""

import time
import unicodedata
from collections.abc import Callable

from auth.errors import Misconfigured, WrongCredentials
from auth.hashing import hash_secret, matches_hash
from auth.sign_in.backoff import Backoff
from auth.sign_in.totp import FINGERPRINT_LENGTH, MIN_PASSWORD_LENGTH, STEP_SECONDS, Authenticator
from auth.store import totp_state
from auth.store.database import AuthDatabase, Transaction

# A clock set back by less than this just makes the owner wait for a newer code.
_CLOCK_SLACK_STEPS = 10


class OwnerSignIn:
    def __init__(
        self,
        database: AuthDatabase,
        password: str,
        totp_seed: str | None,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._database = database
        self._password_hash = hash_secret(_composed(password))
        self._password_is_long = len(password) >= MIN_PASSWORD_LENGTH
        self._seed = totp_seed
        self._clock = clock

    @property
    def needs_code(self) -> bool:
        return self._seed is not None

    def spend_current_codes(self, db: Transaction) -> None:
        """For when the record of used codes is lost: none that could have been used will work."""
        if authenticator := self._authenticator():
            totp_state.mark_step_used(db, authenticator.fingerprint, int(self._clock() // STEP_SECONDS) + 1)

    def check_ready(self) -> None:
        """Raises Misconfigured if no attempt could succeed, so that a page need not ask in vain."""
        authenticator = self._authenticator()
        with self._database.read() as db:
            if authenticator:
                _last_step(db, authenticator, self._clock())

    def verify(self, password: str, code: str, address: str) -> None:
        """Returns only for the owner. One transaction, so parallel attempts cannot share a code or a turn."""
        authenticator = self._authenticator()
        with self._database.write() as db:
            now = self._clock()
            last_step = _last_step(db, authenticator, now) if authenticator else 0
            backoff = Backoff(db, now, address)
            backoff.check_turn()

            accepted = matches_hash(_composed(password), self._password_hash)
            guessed_code = False
            # Stored only when there is a seed, which keeps it from being used to guess the password.
            credentials = self.bound_hash("code guesses")
            if authenticator:
                step = authenticator.step_of(code, now)
                # Once guesses run out the answer stays "wrong": any other would confirm the password.
                may_try_code = not backoff.codes_are_exhausted(credentials) and accepted
                guessed_code = may_try_code and step is None
                accepted = may_try_code and step is not None and step > last_step
                if accepted and step is not None:
                    totp_state.mark_step_used(db, authenticator.fingerprint, step)
            if accepted:
                backoff.trust()
                return
            backoff.record_failure(guessed_code_under=credentials if guessed_code else None)
        hint = "Check both, and use a code only once." if authenticator else "Check the password."
        raise WrongCredentials("That did not match.", hint)

    def bound_hash(self, secret: str) -> str:
        """Changes with the password and the seed, and with `secret` it tests a guess at them: never send it out."""
        return hash_secret(f"{self._password_hash}:{self._seed}:{secret}")

    def _authenticator(self) -> Authenticator | None:
        if self._seed is None:
            return None
        if not self._password_is_long:
            raise Misconfigured(
                "The owner password does not meet the rule for two-step sign-in.",
                f"Set BRAINLLM_OWNER_PASSWORD to {MIN_PASSWORD_LENGTH} or more characters and restart.",
            )
        return Authenticator(self._seed)


def _last_step(db: Transaction, authenticator: Authenticator, now: float) -> int:
    used = totp_state.last_used(db, FINGERPRINT_LENGTH)
    if used is None:
        return 0
    fingerprint, step = used
    if fingerprint != authenticator.fingerprint:
        return 0
    if step > now // STEP_SECONDS + _CLOCK_SLACK_STEPS:
        raise Misconfigured(
            "The last one-time code was used at a time that is still to come.",
            "Correct the server's clock. If it is right, make a new seed with `brainllm totp`.",
        )
    return step


def _composed(password: str) -> str:
    # Keyboards disagree on whether "é" is one character or two.
    return unicodedata.normalize("NFC", password)
