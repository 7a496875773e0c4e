;;; ll-lsp.el --- LLVM IR mode, with the ll-lsp language server  -*- lexical-binding: t -*-

;; Version: 0.1.0
;; Package-Requires: ((emacs "29.1"))
;; Keywords: languages, tools
;; SPDX-License-Identifier: Apache-2.0

;;; Commentary:

;; A major mode for LLVM IR, `ll-lsp-mode', and an Eglot client for the
;; ll-lsp server, which serves both that mode and LLVM's own `llvm-mode'.
;;
;; Put `ll-lsp' on the PATH, or customize `ll-lsp-command', and open a .ll
;; file.  The server's settings come from the nearest ll-lsp.toml, or from
;; `eglot-workspace-configuration' under the key `:ll-lsp'.

;;; Code:

(require 'cl-lib)
(require 'xref)

(defgroup ll-lsp nil
  "Editing LLVM IR with the ll-lsp language server."
  :group 'languages)

(defcustom ll-lsp-command '("ll-lsp")
  "The server's program, followed by its arguments."
  :type '(repeat string))

(defcustom ll-lsp-auto-start t
  "Whether visiting a file of LLVM IR starts Eglot."
  :type 'boolean)

(defcustom ll-lsp-indent-offset 2
  "How many columns an instruction is indented by."
  :type 'natnum
  :safe #'natnump)

;;;; Words

;; Start of what scripts/generate_editor_words.py writes.
(defconst ll-lsp--types
  '("bfloat" "double" "float" "fp128" "half" "label" "metadata" "ppc_fp128"
    "ptr" "token" "void" "x86_amx" "x86_fp80" "x86_mmx")
  "The types of LLVM IR.")

(defconst ll-lsp--constants
  '("false" "none" "null" "poison" "true" "undef" "zeroinitializer")
  "The constants of LLVM IR.")

(defconst ll-lsp--instructions
  '("add" "addrspacecast" "alloca" "and" "ashr" "atomicrmw" "bitcast"
    "bitextract" "bitinsert" "br" "call" "callbr" "catchpad" "catchret"
    "catchswitch" "cleanuppad" "cleanupret" "cmpxchg" "extractelement"
    "extractvalue" "fadd" "fcmp" "fdiv" "fence" "fmul" "fneg" "fpext" "fptosi"
    "fptoui" "fptrunc" "freeze" "frem" "fsub" "getelementptr" "icmp"
    "indirectbr" "insertelement" "insertvalue" "inttoptr" "invoke" "landingpad"
    "load" "lshr" "mul" "musttail" "notail" "or" "phi" "ptrtoaddr" "ptrtoint"
    "resume" "ret" "sdiv" "select" "sext" "shl" "shufflevector" "sitofp" "srem"
    "store" "sub" "switch" "tail" "trunc" "udiv" "uitofp" "unreachable" "urem"
    "va_arg" "xor" "zext")
  "The instructions of LLVM IR.")

(defconst ll-lsp--modifiers
  '("aarch64_sme_preservemost_from_x0" "aarch64_sme_preservemost_from_x1"
    "aarch64_sme_preservemost_from_x2" "aarch64_sve_vector_pcs"
    "aarch64_vector_pcs" "address" "address_is_null" "afn" "align" "alignstack"
    "all" "allocalign" "allockind" "allocptr" "allocsize" "alwaysinline"
    "amdgpu_cs" "amdgpu_cs_chain" "amdgpu_cs_chain_preserve" "amdgpu_es"
    "amdgpu_gfx" "amdgpu_gfx_whole_wave" "amdgpu_gs" "amdgpu_hs" "amdgpu_kernel"
    "amdgpu_ls" "amdgpu_ps" "amdgpu_vs" "anyregcc" "appending" "arcp" "argmem"
    "argmemonly" "arm_aapcs_vfpcc" "arm_aapcscc" "arm_apcscc" "async"
    "available_externally" "avr_intrcc" "avr_signalcc" "builtin" "byref" "byval"
    "captures" "ccc" "cfguard_checkcc" "cheriot_compartmentcallcc"
    "cheriot_compartmentcalleecc" "cheriot_librarycallcc" "cold" "coldcc"
    "common" "contract" "convergent" "coro_elide_safe"
    "coro_only_destroy_when_complete" "cxx_fast_tlscc" "dead_on_return"
    "dead_on_unwind" "default" "denormal_fpenv" "dereferenceable"
    "dereferenceable_or_null" "disable_sanitizer_instrumentation" "disjoint"
    "dllexport" "dllimport" "dso_local" "dso_preemptable" "elementtype"
    "errnomem" "exact" "extern_weak" "external" "fast" "fastcc" "flatten"
    "fn_ret_thunk_extern" "ghccc" "graalcc" "hhvm_ccc" "hhvmcc" "hidden" "hot"
    "hybrid_patchable" "immarg" "inaccessiblemem"
    "inaccessiblemem_or_argmemonly" "inaccessiblememonly" "inalloca" "inbounds"
    "inf" "initializes" "inlinehint" "inreg" "intel_ocl_bicc" "inteldialect"
    "internal" "jumptable" "linkonce" "linkonce_odr" "local_unnamed_addr"
    "m68k_rtdcc" "memory" "minsize" "msp430_intrcc" "mustprogress" "naked" "nan"
    "nest" "ninf" "nnan" "nneg" "nnorm" "noalias" "nobuiltin" "nocallback"
    "nocapture" "nocf_check" "nocreateundeforpoison" "nodivergencesource"
    "noduplicate" "noext" "nofpclass" "nofree" "noimplicitfloat" "noinline"
    "noipa" "nomerge" "nonlazybind" "nonnull" "nooutline" "noprofile"
    "norecurse" "noredzone" "noreturn" "norm" "nosanitize_bounds"
    "nosanitize_coverage" "nosync" "noundef" "nounwind" "nsub" "nsw" "nsz"
    "null_pointer_is_valid" "nusw" "nuw" "nzero" "optdebug" "optforfuzzing"
    "optnone" "optsize" "pinf" "pnorm" "preallocated" "preserve_allcc"
    "preserve_mostcc" "preserve_nonecc" "presplitcoroutine" "private"
    "protected" "provenance" "psub" "ptx_device" "ptx_kernel" "pzero" "qnan"
    "range" "read" "read_provenance" "readnone" "readonly" "readwrite" "reassoc"
    "returned" "returns_twice" "riscv_vector_cc" "riscv_vls_cc" "safestack"
    "samesign" "sanitize_address" "sanitize_alloc_token" "sanitize_hwaddress"
    "sanitize_memory" "sanitize_memtag" "sanitize_numerical_stability"
    "sanitize_realtime" "sanitize_realtime_blocking" "sanitize_thread"
    "sanitize_type" "shadowcallstack" "sideeffect" "signext" "skipprofile"
    "snan" "speculatable" "speculative_load_hardening" "spir_func" "spir_kernel"
    "sret" "ssp" "sspreq" "sspstrong" "strictfp" "swiftasync" "swiftcc"
    "swifterror" "swiftself" "swifttailcc" "sync" "tailcc" "unnamed_addr"
    "uwtable" "vscale_range" "weak" "weak_odr" "webkit_jscc" "willreturn"
    "win64cc" "writable" "write" "writeonly" "x86_64_sysvcc" "x86_fastcallcc"
    "x86_intrcc" "x86_regcallcc" "x86_stdcallcc" "x86_thiscallcc"
    "x86_vectorcallcc" "zero" "zeroext")
  "The modifiers of LLVM IR.")

(defconst ll-lsp--keywords
  '("acq_rel" "acquire" "addrspace" "alias" "any" "asm" "atomic" "attributes"
    "blockaddress" "caller" "catch" "cc" "cleanup" "code_model" "comdat"
    "constant" "datalayout" "declare" "define" "deplibs" "distinct"
    "dso_local_equivalent" "elementwise" "eq" "exactmatch"
    "externally_initialized" "filter" "fmax" "fmaximum" "fmaximumnum" "fmin"
    "fminimum" "fminimumnum" "from" "gc" "global" "ifunc" "initialexec"
    "inrange" "largest" "localdynamic" "localexec" "max" "min" "module"
    "monotonic" "nand" "ne" "no_cfi" "no_sanitize_address"
    "no_sanitize_hwaddress" "nodeduplicate" "noduplicates" "oeq" "oge" "ogt"
    "ole" "olt" "one" "opaque" "ord" "partition" "personality" "prefalign"
    "prefix" "prologue" "ptrauth" "release" "samesize"
    "sanitize_address_dyninit" "section" "seq_cst" "sge" "sgt" "sle" "slt"
    "source_filename" "splat" "syncscope" "target" "thread_local" "to" "triple"
    "type" "udec_wrap" "ueq" "uge" "ugt" "uinc_wrap" "ule" "ult" "umax" "umin"
    "une" "uno" "unordered" "unwind" "uselistorder" "uselistorder_bb"
    "usub_cond" "usub_sat" "volatile" "vscale" "within" "x" "xchg")
  "The keywords of LLVM IR.")
;; End of what scripts/generate_editor_words.py writes.

;;;; Syntax

(defconst ll-lsp--name "\\(?:[-a-zA-Z$._0-9]+\\|\"[^\"\n]*\"\\)"
  "Matches a name without its sigil.")

(defconst ll-lsp--label (concat "[ \t]*\\(" ll-lsp--name "\\):")
  "Matches a block's label from the start of its line.")

(defvar ll-lsp-mode-syntax-table
  (let ((table (make-syntax-table)))
    (dolist (character (string-to-list "%@!#$^._-"))
      (modify-syntax-entry character "_" table))
    ;; A backslash escapes nothing: "\\" and "a\" are whole strings.
    (dolist (character (string-to-list "\\=+|<>"))
      (modify-syntax-entry character "." table))
    (modify-syntax-entry ?\; "<" table)
    (modify-syntax-entry ?\n ">" table)
    (modify-syntax-entry ?/ ". 14b" table)
    (modify-syntax-entry ?* ". 23b" table)
    table)
  "Syntax table for `ll-lsp-mode'.")

(defun ll-lsp--syntactic-face (state)
  "Return the face of the string or comment that the parser STATE is in."
  (if (nth 3 state)
      (pcase (char-before (nth 8 state))
        (?@ 'font-lock-function-name-face)
        (?% 'font-lock-variable-name-face)
        (_ 'font-lock-string-face))
    'font-lock-comment-face))

(defvar ll-lsp-font-lock-keywords
  `(("[(,][ \t]*\\([a-zA-Z_][a-zA-Z_0-9]*\\):" 1 'font-lock-property-name-face)
    (,(concat "^" ll-lsp--label) 1 'font-lock-constant-face t)
    ("\\_<label[ \t]+\\(%\\(?:\\sw\\|\\s_\\)+\\)" 1 'font-lock-constant-face)
    ("^\\(%\\(?:\\sw\\|\\s_\\)+\\)[ \t]*=[ \t]*type\\_>" 1 'font-lock-type-face)
    ("%\\(?:struct\\|class\\|union\\)\\.\\(?:\\sw\\|\\s_\\)+" . 'font-lock-type-face)
    ("%\\(?:\\sw\\|\\s_\\)*" . 'font-lock-variable-name-face)
    ("\\_<[@$]\\(?:\\sw\\|\\s_\\)*" . 'font-lock-function-name-face)
    ("\\_<[!#^]\\(?:\\sw\\|\\s_\\)*" . 'font-lock-preprocessor-face)
    ("\\_<i[0-9]+\\_>" . 'font-lock-type-face)
    (,(regexp-opt ll-lsp--types 'symbols) . 'font-lock-type-face)
    (,(regexp-opt ll-lsp--constants 'symbols) . 'font-lock-constant-face)
    (,(regexp-opt ll-lsp--instructions 'symbols) . 'font-lock-keyword-face)
    (,(regexp-opt ll-lsp--keywords 'symbols) . 'font-lock-keyword-face)
    (,(regexp-opt ll-lsp--modifiers 'symbols) . 'font-lock-builtin-face)
    ("\\_<\\(?:[usf]?0x[KLMHR]?[[:xdigit:]]+\\|-?[0-9]+\\(?:\\.[0-9]*\\(?:[eE][-+]?[0-9]+\\)?\\)?\\)\\_>"
     . 'font-lock-number-face)
    ("<badref>\\|<null operand!>" 0 'font-lock-warning-face t)
    ("^[ \t]*;+[ \t]*\\([A-Z][-A-Z0-9_]+:\\)" 1 'font-lock-preprocessor-face t))
  "Font Lock keywords for `ll-lsp-mode'.")

(defconst ll-lsp--imenu
  (let ((global (concat "\\(@" ll-lsp--name "\\)")))
    `(("Types" ,(concat "^[ \t]*\\(%" ll-lsp--name "\\)[ \t]*=[ \t]*type\\_>") 1)
      ("Globals" ,(concat "^[ \t]*" global "[ \t]*=") 1)
      ("Declarations" ,(concat "^[ \t]*declare\\_>[^@\n]*" global) 1)
      (nil ,(concat "^[ \t]*define\\_>[^@\n]*" global) 1)))
  "The value of `imenu-generic-expression' in `ll-lsp-mode'.")

;;;; Indentation

(defconst ll-lsp--clause-offset 8
  "How much further than its instruction LLVM indents a clause on its own line.")

(defun ll-lsp--indentation ()
  "Return the column for the current line as LLVM prints it, or nil to leave it."
  (save-excursion
    (back-to-indentation)
    (let* ((state (syntax-ppss))
           (depth (length (nth 9 state)))
           (column (* depth ll-lsp-indent-offset)))
      (cond ((nth 8 state) nil)
            ((zerop depth) 0)
            ((looking-at-p "[])}]") (- column ll-lsp-indent-offset))
            ((> depth 1) column)
            ((and (eq (char-after (nth 1 state)) ?\{) (looking-at-p ll-lsp--label)) 0)
            ;; Comments at the margin are FileCheck's lines, or LLVM's labels.
            ((and (bolp) (looking-at-p ";")) 0)
            ((looking-at-p "\\(?:to\\|cleanup\\|catch\\|filter\\)\\_>")
             (+ column ll-lsp--clause-offset))
            ((looking-at-p "#dbg_") (+ column ll-lsp-indent-offset))
            (t column)))))

(defun ll-lsp-indent-line ()
  "Indent the current line as LLVM prints it."
  (interactive)
  (let ((column (ll-lsp--indentation)))
    (cond ((null column) 'noindent)
          ((> (current-column) (current-indentation))
           (save-excursion (indent-line-to column)))
          (t (indent-line-to column)))))

;;;; The mode

;;;###autoload
(define-derived-mode ll-lsp-mode prog-mode "LLVM IR"
  "Major mode for editing LLVM IR."
  (setq-local comment-start "; "
              comment-start-skip "\\(?:;+\\|/\\*+\\)[ \t]*"
              font-lock-defaults
              '(ll-lsp-font-lock-keywords
                nil nil nil
                (font-lock-syntactic-face-function . ll-lsp--syntactic-face))
              imenu-generic-expression ll-lsp--imenu
              imenu-case-fold-search nil
              defun-prompt-regexp "^define\\_>.*"
              indent-line-function #'ll-lsp-indent-line
              indent-tabs-mode nil
              electric-indent-chars (append '(?: ?\} ?\]) electric-indent-chars)))

;; Last in the list, so that `llvm-mode' keeps these files for those who have it.
;;;###autoload
(add-to-list 'auto-mode-alist '("\\.ll\\'" . ll-lsp-mode) t)

;; A pass log has no extension of its own, and may start with the compiler's
;; messages.  This form is self-contained, so that no other file loads the mode.
;;;###autoload
(add-to-list 'magic-mode-alist
             (cons (lambda ()
                     (let ((case-fold-search nil))
                       (and (member (file-name-extension (or buffer-file-name ""))
                                    '(nil "log" "txt" "out" "err"))
                            ;; Emacs has narrowed the buffer to its first few lines.
                            (save-restriction
                              (widen)
                              (re-search-forward
                               (concat "^\\(?:[;#] \\)?\\*\\*\\* "
                                       "\\(?:IR Dump\\|Dump of .*IR\\|Bad machine code:\\) ")
                               (line-end-position 20000) t)))))
                   'll-lsp-mode))

;;;; Eglot

(defvar eglot-server-programs)

(defun ll-lsp--contact (&rest _)
  "Return the command for Eglot to start."
  (append ll-lsp-command '(:initializationOptions (:resultNotifications t))))

(with-eval-after-load 'eglot
  (add-to-list 'eglot-server-programs
               '(((ll-lsp-mode :language-id "llvm") (llvm-mode :language-id "llvm"))
                 . ll-lsp--contact)))

;;;###autoload
(defun ll-lsp-ensure ()
  "Start Eglot for this buffer's file, if `ll-lsp-auto-start' is non-nil."
  (when (and ll-lsp-auto-start buffer-file-name)
    (if (executable-find (car ll-lsp-command) t)
        (eglot-ensure)
      (message "Cannot find %s: install it, or customize `ll-lsp-command'"
               (car ll-lsp-command)))))

;;;###autoload
(dolist (hook '(ll-lsp-mode-hook llvm-mode-hook))
  (add-hook hook #'ll-lsp-ensure))

;;;; Commands

(declare-function eglot-current-server "eglot")
(declare-function eglot--TextDocumentPositionParams "eglot")
(declare-function eglot--path-to-uri "eglot")
(declare-function eglot--signal-textDocument/didChange "eglot")
(declare-function eglot--xref-make-match "eglot")
(declare-function jsonrpc-request "jsonrpc")

(defun ll-lsp--server ()
  "Return this buffer's server, once it has been told of every edit."
  (prog1 (or (and (featurep 'eglot) (eglot-current-server))
             (user-error "Eglot is not running in this buffer"))
    (eglot--signal-textDocument/didChange)))

(defun ll-lsp--request-at-point (method &rest parameters)
  "Return the server's answer to METHOD at point, with further PARAMETERS."
  (jsonrpc-request (ll-lsp--server) method
                   (append (eglot--TextDocumentPositionParams) parameters)
                   :timeout 60))

;;;###autoload
(defun ll-lsp-graph (kind &optional mermaid)
  "Show the graph of KIND at point as DOT, in another window.
With a prefix argument, or if MERMAID is non-nil, show it as Mermaid."
  (interactive
   (list (completing-read (format-prompt "Graph" "control-flow")
                          '("control-flow" "calls" "forward-trace" "backward-trace")
                          nil t nil nil "control-flow")
         current-prefix-arg))
  (let ((text (or (ll-lsp--request-at-point
                   :ll-lsp/graph :kind kind :format (if mermaid "mermaid" "dot"))
                  (user-error "Put point in a function, or for a trace on a value"))))
    (with-output-to-temp-buffer "*ll-lsp graph*"
      (princ text))))

(cl-defstruct (ll-lsp--step (:constructor ll-lsp--make-step))
  "A location that xref lists under its route, rather than under its file."
  route location)

(cl-defmethod xref-location-group ((step ll-lsp--step))
  "Return the heading of STEP's route."
  (ll-lsp--step-route step))

(cl-defmethod xref-location-marker ((step ll-lsp--step))
  "Return a marker at STEP."
  (xref-location-marker (ll-lsp--step-location step)))

;;;###autoload
(defun ll-lsp-trace (&optional backward)
  "List the routes of the value at point, for \\[next-error] to step through.
With a prefix argument, or if BACKWARD is non-nil, list where it comes from."
  (interactive "P")
  (let* ((trace (or (ll-lsp--request-at-point :ll-lsp/trace :backward (if backward t :json-false))
                    (user-error "Put point on a value")))
         (routes (plist-get trace :routes))
         matches)
    (when (seq-empty-p routes)
      (user-error "The trace finds nothing"))
    (seq-do-indexed
     (lambda (route index)
       (seq-doseq (step (plist-get route :steps))
         (let ((match (eglot--xref-make-match "" (plist-get step :uri) (plist-get step :range))))
           (push (xref-make (plist-get step :text)
                            (ll-lsp--make-step
                             :route (format "%d. %s" (1+ index) (plist-get route :message))
                             :location (xref-item-location match)))
                 matches))))
     routes)
    (xref-show-xrefs (lambda () (reverse matches)) nil)))

;;;###autoload
(defun ll-lsp-show-callers ()
  "List each call to the function at point, like its code lens elsewhere."
  (interactive)
  (let (matches)
    (seq-doseq (item (ll-lsp--request-at-point :textDocument/prepareCallHierarchy))
      (seq-doseq (call (jsonrpc-request (eglot-current-server) :callHierarchy/incomingCalls
                                        (list :item item) :timeout 60))
        (let ((caller (plist-get call :from)))
          (seq-doseq (range (plist-get call :fromRanges))
            (push (eglot--xref-make-match (plist-get caller :name) (plist-get caller :uri) range)
                  matches)))))
    (unless matches
      (user-error "No callers"))
    (xref-show-xrefs (lambda () (reverse matches)) nil)))

;;;; Results

(declare-function eglot--project "eglot")
(declare-function eglot--TextDocumentIdentifier "eglot")
(declare-function jsonrpc-async-request "jsonrpc")
(declare-function jsonrpc-running-p "jsonrpc")
(declare-function project-root "project")

(defvar-local ll-lsp--result nil
  "In the buffer of a result, its server and its id.")
(put 'll-lsp--result 'permanent-local t)

(defun ll-lsp--command (name argument)
  "Return the parameters that run the server's command NAME on ARGUMENT."
  (list :command (concat "ll-lsp." name) :arguments (vector argument)))

(defun ll-lsp--fill (text)
  "Make TEXT the text of this read-only buffer, and keep each window's view."
  (let ((inhibit-read-only t)
        (create-lockfiles nil)
        (views (mapcar (lambda (window) (list window (window-start window) (window-point window)))
                       (get-buffer-window-list nil nil t)))
        (position (point)))
    (set-visited-file-modtime (if (and buffer-file-name (not ll-lsp--result)) nil 0))
    (erase-buffer)
    (insert text)
    (goto-char position)
    (pcase-dolist (`(,window ,start ,point) views)
      (set-window-start window (save-excursion (goto-char start) (pos-bol)) t)
      (set-window-point window point))
    (set-buffer-modified-p nil)
    (setq buffer-read-only t
          buffer-undo-list t)))

(defun ll-lsp--close-result ()
  "Tell the server that this buffer's result is no longer shown."
  (pcase-let ((`(,server ,id) ll-lsp--result))
    (when (jsonrpc-running-p server)
      (jsonrpc-async-request server :workspace/executeCommand (ll-lsp--command "closeResult" id)
                             :success-fn #'ignore))))

(defun ll-lsp--create-result (server id name language)
  "Return a new buffer for SERVER's result with ID and NAME, in LANGUAGE."
  (with-current-buffer (generate-new-buffer (format "*%s*" name))
    (setq ll-lsp--result (list server id)
          default-directory (project-root (eglot--project server)))
    (pcase language
      ("llvm"
       ;; Eglot serves only files.  The server knows this folder, which does not exist.
       (setq buffer-file-name (expand-file-name (format "ll-lsp-result/%s/%s" id name))
             buffer-file-truename (abbreviate-file-name (file-truename buffer-file-name)))
       (ll-lsp-mode))
      ("diff" (diff-mode))
      ("asm" (asm-mode))
      (_ (special-mode) (compilation-minor-mode)))
    (use-local-map (make-composed-keymap (define-keymap "q" #'kill-buffer-and-window)
                                         (current-local-map)))
    (add-hook 'kill-buffer-hook #'ll-lsp--close-result nil t)
    (current-buffer)))

(cl-defmethod eglot-handle-notification
  (server (_method (eql 'll-lsp/result)) &key id name language text reveal line &allow-other-keys)
  "Show TEXT as SERVER's result ID, called NAME, in LANGUAGE.
It gets a window if REVEAL is t.  A reading view opens at LINE."
  (when-let* ((buffer (or (seq-find (lambda (buffer)
                                      (equal (cadr (buffer-local-value 'll-lsp--result buffer)) id))
                                    (buffer-list))
                          (and (eq reveal t) (ll-lsp--create-result server id name language)))))
    (with-current-buffer buffer
      (setq ll-lsp--result (list server id))
      (ll-lsp--fill text))
    (when (eq reveal t)
      (if line
          (ll-lsp--enter-view buffer line)
        (display-buffer buffer)))))

;;;; Running LLVM

(defvar ll-lsp-passes-history nil
  "The pipelines that were entered.")

(defun ll-lsp--execute (command &rest options)
  "Return the answer to the server's COMMAND at point, with OPTIONS."
  (let ((server (ll-lsp--server))
        (place (eglot--TextDocumentPositionParams)))
    (condition-case failure
        (jsonrpc-request server :workspace/executeCommand
                         (ll-lsp--command command (append (plist-get place :textDocument)
                                                          (list :position (plist-get place :position))
                                                          options))
                         :timeout 60)
      (jsonrpc-error (user-error "%s" (alist-get 'jsonrpc-error-message (cddr failure)))))))

(defun ll-lsp--read-passes ()
  "Read a pipeline, with the server's completion."
  (let ((source (current-buffer))
        (default (car ll-lsp-passes-history)))
    (minibuffer-with-setup-hook
        (lambda () (use-local-map (make-composed-keymap (define-keymap "SPC" #'self-insert-command)
                                                        (current-local-map))))
      (completing-read (format-prompt "Passes" default)
                       (completion-table-with-cache
                        (lambda (typed)
                          (with-current-buffer source
                            (seq-map (lambda (choice) (plist-get choice :text))
                                     (ll-lsp--execute "completePasses" :passes typed)))))
                       nil nil nil 'll-lsp-passes-history default))))

(defun ll-lsp--preview (command &rest options)
  "Run the server's COMMAND with OPTIONS, and read a pipeline if it needs one."
  (unless (eq (apply #'ll-lsp--execute command options) t)
    (apply #'ll-lsp--execute command :passes (ll-lsp--read-passes) options)))

;;;###autoload
(defun ll-lsp-run-passes (passes &optional module)
  "Run the pipeline PASSES on the function at point, and show the result.
With a prefix argument, or if MODULE is non-nil, take the whole module.
The result follows your edits until you kill its buffer."
  (interactive (list (ll-lsp--read-passes) current-prefix-arg))
  (ll-lsp--execute "runPasses" :passes passes :module (and module t)))

;;;###autoload
(defun ll-lsp-diff-passes (passes &optional module)
  "Like `ll-lsp-run-passes' with PASSES and MODULE, but show a diff."
  (interactive (list (ll-lsp--read-passes) current-prefix-arg))
  (ll-lsp--execute "runPasses" :passes passes :module (and module t) :diff t))

;;;###autoload
(defun ll-lsp-show-pipeline (&optional module)
  "Show each version of the function at point in the previewed pipeline.
With a prefix argument, or if MODULE is non-nil, take the whole module."
  (interactive "P")
  (ll-lsp--preview "showPipeline" :module (and module t)))

;;;###autoload
(defun ll-lsp-show-remarks (&optional module)
  "Show LLVM's remarks on the function at point.
With a prefix argument, or if MODULE is non-nil, take the whole module."
  (interactive "P")
  (ll-lsp--preview "showRemarks" :module (and module t)))

;;;###autoload
(defun ll-lsp-show-assembly (&optional module)
  "Show the assembly of the function at point.
With a prefix argument, or if MODULE is non-nil, take the whole module."
  (interactive "P")
  (ll-lsp--preview "showAssembly" :module (and module t)))

;;;###autoload
(defun ll-lsp-ask-llvm ()
  "Show what LLVM knows of the range and the loops of the value at point."
  (interactive)
  (ll-lsp--preview "askLlvm"))

;;;###autoload
(defun ll-lsp-blame (&optional run)
  "Find the pass that crashes on this module or breaks it.
With a prefix argument, or if RUN is non-nil, also compare runs under lli."
  (interactive "P")
  (ll-lsp--preview "blame" :run (and run t)))

;;;; The reading view

(defun ll-lsp--enter-view (buffer line)
  "Select the reading view in BUFFER, with point on LINE as the server counts it."
  (pop-to-buffer buffer)
  (local-set-key (kbd "RET") #'ll-lsp-show-in-file)
  (goto-char (point-min))
  (forward-line line)
  (set-window-start nil (pos-bol -2)))

;;;###autoload
(defun ll-lsp-reading-view ()
  "Show this file without its metadata, and with short names.
The view follows your edits, and \\`RET' in it leads back to the file."
  (interactive)
  (ll-lsp--execute "showReadingView"))

(defun ll-lsp-show-in-file ()
  "Go from this line of a reading view to the same line of its file."
  (interactive)
  (ll-lsp--execute "showInFile"))

;;;; Lit tests

(defun ll-lsp--line ()
  "Return the line at point as the server counts it."
  (1- (line-number-at-pos nil t)))

;;;###autoload
(defun ll-lsp-run-test (&optional output)
  "Run this buffer's text as a lit test, and mark where it fails.
With a prefix argument, or if OUTPUT is non-nil, also show lit's output."
  (interactive "P")
  (ll-lsp--execute "runTest" :output (and output t)))

;;;###autoload
(defun ll-lsp-run-test-line (&optional output)
  "Like `ll-lsp-run-test' with OUTPUT, but for the RUN line at point."
  (interactive "P")
  (ll-lsp--execute "runTest" :line (ll-lsp--line) :output (and output t)))

;;;###autoload
(defun ll-lsp-update-checks ()
  "Generate this test's check lines again, with the script that it names."
  (interactive)
  (ll-lsp--execute "updateChecks"))

;;;###autoload
(defun ll-lsp-update-function-checks ()
  "Like `ll-lsp-update-checks', but for the function at point."
  (interactive)
  (ll-lsp--execute "updateChecks" :line (ll-lsp--line)))

;;;; Bitcode

(defun ll-lsp--disassemble (&rest _)
  "Ask the server for the text of this buffer's bitcode."
  (when-let* ((buffer (current-buffer))
              (server (and (featurep 'eglot) (eglot-current-server)))
              (show (lambda (text)
                      (when (buffer-live-p buffer)
                        (with-current-buffer buffer (ll-lsp--fill text))))))
    (jsonrpc-async-request
     server :workspace/executeCommand
     (ll-lsp--command "disassemble" (plist-get (eglot--TextDocumentIdentifier) :uri))
     :timeout 600
     :success-fn show
     :error-fn (lambda (failure) (funcall show (format "; %s\n" (plist-get failure :message)))))))

;;;###autoload
(define-derived-mode ll-lsp-bitcode-mode ll-lsp-mode "LLVM bitcode"
  "Major mode that shows a file of LLVM bitcode as read-only IR."
  :interactive nil
  (ll-lsp--fill "")
  (set-buffer-multibyte t)
  (ll-lsp--fill "; The disassembly comes once Eglot has started.\n")
  (auto-save-mode -1)
  (setq-local revert-buffer-function #'ll-lsp--disassemble)
  (add-hook 'write-contents-functions
            (lambda () (user-error "This is a disassembly: copy it to keep it")) nil t)
  (add-hook 'eglot-managed-mode-hook
            (lambda () (when (bound-and-true-p eglot--managed-mode) (ll-lsp--disassemble))) nil t))

;; The calculator's scripts have the same extension, so the first bytes decide.
;;;###autoload
(add-to-list 'magic-mode-alist
             (cons (lambda ()
                     (and buffer-file-name
                          (member (encode-coding-string (buffer-substring 1 (min 5 (point-max)))
                                                        buffer-file-coding-system)
                                  '("BC\300\336" "\336\300\027\013"))))
                   'll-lsp-bitcode-mode))

(defun ll-lsp--diff (&rest old)
  "Show how this buffer differs from OLD, which are options of `ll-lsp.compare'."
  (let ((diff (plist-get (apply #'ll-lsp--execute "compare" old) :unified))
        (directory default-directory))
    (if (string= diff "")
        (message "No change, apart from numbering and comments")
      (with-current-buffer (get-buffer-create "*ll-lsp diff*")
        (let ((inhibit-read-only t))
          (erase-buffer)
          (insert diff))
        (goto-char (point-min))
        (setq default-directory directory
              buffer-read-only t)
        (diff-mode)
        (display-buffer (current-buffer))))))

;;;###autoload
(defun ll-lsp-diff-with-file (file)
  "Show how this buffer differs from FILE, whatever their numbering."
  (interactive "fOlder version: ")
  (require 'eglot)
  ;; Emacs 29 has only this name, which Emacs 30 calls obsolete.
  (ll-lsp--diff :old (with-no-warnings (eglot--path-to-uri file))))

;;;###autoload
(defun ll-lsp-diff-with-git ()
  "Show how this buffer differs from its last commit, whatever their numbering."
  (interactive)
  (ll-lsp--diff))

(provide 'll-lsp)

;;; ll-lsp.el ends here
