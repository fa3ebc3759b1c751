import { useMutation } from "@tanstack/react-query";
import { LogOut } from "lucide-react";
import { ask, endSession, token } from "../api/transport";
import { Dialog } from "../ui/Dialog";
import { Refused } from "../ui/Notice";
import { Logo } from "./Logo";

const way = document.querySelector("meta[name=lineal-sign-in]")?.getAttribute("content");
const hasProvider = way === "provider";

/** A session's cookie is hidden from the page, so only the server can tell whether it has one. */
export const lacksToken = () => way === "token" && !token.get();

export function SignOut({ user }: { user: string }) {
  const signOut = useMutation({
    async mutationFn() {
      token.clear();
      if (hasProvider) await endSession();
    },
    onSuccess: () => location.reload(),
  });
  const title = "You are still signed in";
  return (
    <>
      <button type="button" className="nav-item" onClick={() => signOut.mutate()}>
        <LogOut aria-hidden size={16} />
        <span className="wide-only cut">Sign out {user}</span>
      </button>
      {signOut.error && (
        <Dialog label={title} header={<h2 className="grow">{title}</h2>} onClose={signOut.reset}>
          <div className="dialog-body">
            <Refused error={signOut.error} />
          </div>
        </Dialog>
      )}
    </>
  );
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
          <p className="trouble" role="alert">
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
