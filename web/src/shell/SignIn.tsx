import { useMutation } from "@tanstack/react-query";
import { ask, token } from "../api/transport";
import { Logo } from "./Logo";

const way = document.querySelector("meta[name=lineal-sign-in]")?.getAttribute("content");
const hasProvider = way === "provider";

/** A session's cookie is hidden from the page, so only the server can tell whether it has one. */
export const lacksToken = () => way === "token" && !token.get();

export async function signOut() {
  token.clear();
  if (hasProvider) await fetch("auth/sign-out", { method: "POST" });
  location.reload();
}

export function SignIn() {
  const signIn = useMutation({
    mutationFn(secret: string) {
      token.set(secret.trim());
      return ask("session", {});
    },
    onSuccess: () => location.reload(),
    onError: token.clear,
  });
  return (
    <main className="sign-in">
      <form className="panel stack" action={(form) => signIn.mutate(String(form.get("token")))}>
        <Logo />
        <h1>Sign in</h1>
        {hasProvider && (
          <a
            className="button primary"
            href={`auth/sign-in?${new URLSearchParams({ next: location.hash })}`}
            onClick={token.clear}
          >
            Continue with single sign-on
          </a>
        )}
        <label className="stack">
          <span className="muted">
            {hasProvider ? "Or paste a" : "Paste your"} token. An admin makes one with{" "}
            <code>lineal token create</code>.
          </span>
          <input
            className="input"
            name="token"
            type="password"
            aria-label="Token"
            autoComplete="current-password"
            required
            autoFocus={!hasProvider}
          />
        </label>
        {signIn.error && (
          <p role="alert" style={{ color: "var(--red)" }}>
            {signIn.error.message}
          </p>
        )}
        <button className={hasProvider ? "button" : "button primary"} disabled={signIn.isPending}>
          Sign in
        </button>
      </form>
    </main>
  );
}
