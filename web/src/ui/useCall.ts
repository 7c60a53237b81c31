import { useEffect, useState } from "react";
import { asFailure, call, type CallName, type Failure, type ReplyOf, type RequestOf } from "../api";

interface Outcome<Reply> {
  /** While loading, this is still the one before. */
  reply?: Reply;
  failure?: Failure;
  loading: boolean;
}

/** Calls again when `request` or `occasion` changes, and cancels a call whose answer is no longer wanted. */
export function useCall<Name extends CallName>(
  name: Name,
  request: RequestOf<Name> | null,
  occasion: unknown = null,
): Outcome<ReplyOf<Name>> {
  const key = JSON.stringify(request);
  const [answered, setAnswered] = useState<{ key: string; reply?: ReplyOf<Name>; failure?: Failure }>({
    key: "null",
  });
  useEffect(() => {
    const body = JSON.parse(key) as RequestOf<Name> | null;
    if (body === null) return;
    const controller = new AbortController();
    call(name, body, controller.signal).then(
      (reply) => controller.signal.aborted || setAnswered({ key, reply }),
      (thrown: unknown) => controller.signal.aborted || setAnswered({ key, failure: asFailure(thrown) }),
    );
    return () => controller.abort();
  }, [name, key, occasion]);
  if (request === null) return { loading: false };
  return answered.key === key ? { ...answered, loading: false } : { reply: answered.reply, loading: true };
}
